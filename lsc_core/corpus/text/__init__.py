"""From what was written to what is counted: cleaning, words and sentences, repeats and terms."""
