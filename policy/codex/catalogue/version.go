package catalogue

// Version is the release of Codex that the catalogue describes. `sbx-ls doctor` reports a newer one.
const Version = "0.177.4"
