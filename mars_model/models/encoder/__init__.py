"""The model that fine-tunes a pretrained encoder."""
