"""The endpoint client, the embedded server and the embedders."""
