# lsc sweep summary --grid dim.yaml --out sweeps/dim
corpus: pm
dim: [50, 100, 300]
