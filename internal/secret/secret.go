// Package secret keeps logins, keys and tokens out of text that is about to be shown or logged.
package secret

import (
	"io"
	"net/url"
	"regexp"
	"strings"
)

const (
	mask = "[secret]"
	// Masking a shorter secret wherever it occurs would garble the text, and give the secret away by its gaps.
	shortest = 8
)

// shapes are what secrets look like whatever their value: a URL's credentials, a login as the PostgreSQL driver
// and server name it, an API key of ours, and a token.
var shapes = regexp.MustCompile(`(://)[^/\s"]*(@)|(\buser=)[^\s"` + "`" + `]+|((?:for user|role) \\?")[^"\\]*|\bak_\w{20,}|\beyJ[\w-]+\.[\w-]+\.[\w-]*`)

// Scrubber masks secrets by shape, and the ones that it was given by value.
type Scrubber struct {
	values *strings.Replacer
}

// NewScrubber takes keys, and URLs whose passwords are secret.
func NewScrubber(secrets ...string) Scrubber {
	var pairs []string
	for _, value := range secrets {
		if address, err := url.Parse(value); err == nil && address.Scheme != "" {
			if value, _ = address.User.Password(); value == "" {
				value = address.Query().Get("password")
			}
		}
		if len(value) >= shortest {
			pairs = append(pairs, value, mask)
		}
	}
	return Scrubber{values: strings.NewReplacer(pairs...)}
}

// Scrub returns text without its secrets.
func (s Scrubber) Scrub(text string) string {
	text = s.values.Replace(text)
	for _, sign := range []string{"://", "user=", "for user", "role ", "ak_", "eyJ"} { // Far quicker than the pattern.
		if strings.Contains(text, sign) {
			return shapes.ReplaceAllString(text, "${1}${3}${4}"+mask+"${2}")
		}
	}
	return text
}

// Writer scrubs each write, which for a logger is one whole line.
func (s Scrubber) Writer(to io.Writer) io.Writer { return writer{s, to} }

type writer struct {
	Scrubber
	to io.Writer
}

func (w writer) Write(line []byte) (int, error) {
	_, err := io.WriteString(w.to, w.Scrub(string(line)))
	return len(line), err
}
