# lsc sweep summary --grid window.yaml --out sweeps/window
corpus: pm
epochs: 1
window: [2, 5, 10]
