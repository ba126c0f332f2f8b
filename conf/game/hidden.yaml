# Not a game: it gives the presets for one of your own with hidden information.
# In your game's file, write `defaults: [hidden]`.
{}
