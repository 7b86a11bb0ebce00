"""How well a way of choosing markers does on unseen patients, and whether that is luck."""
