"""From the recogniser's log-probabilities to words: CTC beam search with language models.

Nothing is imported here, so that a search's helper process does without NumPy.
"""
