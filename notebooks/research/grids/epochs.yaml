# lsc sweep summary --grid epochs.yaml --out sweeps/epochs
corpus: pm
epochs: [1, 2, 4]
