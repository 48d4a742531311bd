# Neovim's globals, for selene. lua-language-server checks how they are used.
globals:
  vim:
    any: true
