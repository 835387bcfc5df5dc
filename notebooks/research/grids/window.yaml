# lsc sweep summary --grid window.yaml --out sweeps/window
corpus: pm
window: [2, 5, 10]
