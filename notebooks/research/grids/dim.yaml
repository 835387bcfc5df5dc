# lsc sweep summary --grid dim.yaml --out sweeps/dim
corpus: pm
epochs: 1
dim: [50, 100, 300]
