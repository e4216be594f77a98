"""Every run on one labelled set: finding the set, running, and writing what came of it."""
