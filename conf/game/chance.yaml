# Not a game: it gives the presets for one of your own with dice or pay-offs, and nothing hidden.
# In your game's file, write `defaults: [chance]`.
{}
