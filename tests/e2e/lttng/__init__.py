"""Recording through LTTng, and the Babeltrace plugin."""
