"""The paper's experiments, for any change model. Each gives a long table of distances."""
