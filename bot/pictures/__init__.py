"""Charts and memes. Their libraries are slow to load: import a module when it is first needed."""
