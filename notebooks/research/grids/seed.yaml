# lsc sweep summary --grid seed.yaml --out sweeps/seed
corpus: pm
epochs: 1
seed: [0, 1, 2, 3, 4]
