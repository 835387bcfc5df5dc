"""From a corpus to the measures of each word, on which the verdict is then passed."""
