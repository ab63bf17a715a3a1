package slack

import _ "embed"

// Manifest is the JSON from which Slack creates the app.
//
//go:embed manifest.json
var Manifest string
