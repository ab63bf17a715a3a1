// Package secret keeps logins, keys and tokens out of text that is about to be shown or logged.
package secret

import (
	"io"
	"net/url"
	"regexp"
	"strings"

	"analyst/internal/dburl"
)

const (
	mask = "[secret]"
	// Masking a shorter secret wherever it occurs would garble the text, and give the secret away by its gaps.
	shortest = 8
	// example is how a message shows a user where a login goes.
	example = "://USER:PASSWORD@"
)

// shapes are what secrets look like whatever their value: a URL's credentials, a login as the PostgreSQL driver
// and server name it, an API key of ours, and a token.
var shapes = regexp.MustCompile(`(://)[^/\s"]*(@)|(\buser=)[^\s"` + "`" + `]+|((?:for user|role) \\?")[^"\\]*|\bak_\w{20,}|\beyJ[\w-]+\.[\w-]+\.[\w-]*`)

var passwordKeyword = regexp.MustCompile(`(?i)password\s*=\s*(?:'([^']*)'|([^\s&;]+))`)

var secretParameter = regexp.MustCompile(`(?i)(password|pwd|passphrase|token)$`)

// Scrubber masks secrets by shape, and the ones that it was given by value.
type Scrubber struct {
	values *strings.Replacer
}

// NewScrubber takes keys, and URLs whose passwords are secret.
func NewScrubber(secrets ...string) Scrubber {
	var pairs []string
	for _, value := range secrets {
		for _, secret := range secretsOf(dburl.Tidy(value)) {
			if len(secret) >= shortest {
				pairs = append(pairs, secret, mask)
			}
		}
	}
	return Scrubber{values: strings.NewReplacer(pairs...)}
}

// secretsOf returns a connection string's passwords, or else the whole value.
func secretsOf(value string) (secrets []string) {
	for _, match := range passwordKeyword.FindAllStringSubmatch(value, -1) {
		secrets = append(secrets, match[1]+match[2])
	}
	if dburl.Scheme(value) == "" {
		return append(secrets, value)
	}
	if address, err := dburl.Parse(value); err == nil {
		secrets = append(secrets, address.Password)
		for _, parameter := range address.Parameters {
			if secretParameter.MatchString(parameter.Name) {
				secrets = append(secrets, parameter.Value)
			}
		}
	}
	// A list of NATS servers is no database's URL.
	for server := range strings.SplitSeq(value, ",") {
		if address, err := url.Parse(strings.TrimSpace(server)); err == nil {
			password, _ := address.User.Password()
			secrets = append(secrets, password)
		}
	}
	return secrets
}

// Scrub returns text without its secrets.
func (s Scrubber) Scrub(text string) string {
	text = s.values.Replace(text)
	for _, sign := range []string{"://", "user=", "for user", "role ", "ak_", "eyJ"} { // Far quicker than the pattern.
		if strings.Contains(text, sign) {
			return shapes.ReplaceAllStringFunc(text, maskShape)
		}
	}
	return text
}

func maskShape(found string) string {
	if found == example {
		return found
	}
	return shapes.ReplaceAllString(found, "${1}${3}${4}"+mask+"${2}")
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
