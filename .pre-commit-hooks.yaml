- id: sbx-ls
  name: sbx-ls check
  description: Check the sandbox configuration of coding agents.
  entry: sbx-ls check
  language: golang
  # One layer can make another dead, so the whole repository is checked.
  pass_filenames: false
  files: '(config|requirements)\.toml$|\.rules$|(settings|sandbox).*\.json$|\.(sb|sbpl)$'
