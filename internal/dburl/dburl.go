// Package dburl reads a database's URL as other tools write it, and as people paste it.
package dburl

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// scheme also matches the jdbc: before one, and the +driver of SQLAlchemy after it.
var scheme = regexp.MustCompile(`^(?i)(?:jdbc:)?([a-z][a-z0-9]*)(?:\+\w+)?://`)

// Tidy removes what surrounds a URL: space, quotes, the psql that a console's button copies, and a driver's name.
func Tidy(text string) string {
	text = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(text), "psql "))
	for _, quote := range []string{`"`, `'`} {
		if len(text) > 1 && strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			text = strings.TrimSpace(text[1 : len(text)-1])
		}
	}
	if match := scheme.FindStringSubmatch(text); match != nil {
		return strings.ToLower(match[1]) + "://" + text[len(match[0]):]
	}
	return text
}

// Scheme returns that of a tidy URL, or nothing.
func Scheme(text string) string {
	if match := scheme.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// URL names a database on a server. All but its Hosts are decoded.
type URL struct {
	Scheme, User, Password string
	// Hosts are separated by commas, and each may have a port.
	Hosts    string
	Database string
	// Parameters are in their order, since a later one overrides an earlier.
	Parameters []Parameter
}

// Parameter is a name and its value.
type Parameter struct{ Name, Value string }

const (
	host      = `(?:\[[^\]@/]*\]|[^@/?:,#\[\]\s]*)(?::\d{0,5})?`
	parameter = `[\w.%-]+=[^&]*`
)

// afterLogin matches the hosts, the path and the parameters.
var afterLogin = regexp.MustCompile(`^(` + host + `(?:,` + host + `)*)(/[^@?]*)?(?:\?((?:` + parameter + `|&)*))?$`)

// No error quotes the URL, since any part of a malformed one may be a piece of the password.
var (
	errLineBreak = errors.New("the URL has a line break or a tab inside it")
	errAmbiguous = errors.New("it is unclear where the URL's password ends; " +
		"in a password or a database's name, write @ as %40, / as %2F and ? as %3F")
	errMalformed = errors.New("the URL does not end in HOST:PORT/DATABASE?NAME=VALUE&NAME=VALUE, " +
		"with a number for the port")
)

// Parse takes a tidy URL. Its password need not be percent-encoded, as long as it is clear where it ends.
func Parse(text string) (URL, error) {
	if strings.ContainsAny(text, "\r\n\t\x00") {
		return URL{}, errLineBreak
	}
	var parsed URL
	parsed.Scheme, text, _ = strings.Cut(text, "://")
	login, parts := splitLogin(text)
	if parts == nil {
		return URL{}, errMalformed
	}
	hosts, path, parameters := parts[1], parts[2], parts[3]

	// A wrong guess would send a piece of the password to a stranger, or look it up as a host.
	_, afterAt, _ := strings.Cut(login, "@")
	if path == "" && (strings.Contains(afterAt, "/") || login != "" && strings.Contains(parameters, "@")) {
		return URL{}, errAmbiguous
	}

	user, password, _ := strings.Cut(login, ":")
	if strings.ContainsAny(user, "/?") {
		return URL{}, errAmbiguous
	}
	parsed.User, parsed.Password = decode(user), decode(password)
	parsed.Hosts, parsed.Database = hosts, decode(strings.TrimPrefix(path, "/"))
	for pair := range strings.SplitSeq(parameters, "&") {
		if name, value, ok := strings.Cut(pair, "="); ok {
			parsed.Parameters = append(parsed.Parameters, Parameter{decode(name), decode(value)})
		}
	}
	return parsed, nil
}

// splitLogin ends the login at the first @ after which the rest is well formed.
func splitLogin(text string) (login string, parts []string) {
	// In me:12?a=b@host, what looks like a parameter is part of a password.
	if parts = afterLogin.FindStringSubmatch(text); parts != nil && (parts[2] != "" || !strings.Contains(text, "@")) {
		return "", parts
	}
	for i, character := range text {
		if character != '@' {
			continue
		}
		if parts = afterLogin.FindStringSubmatch(text[i+1:]); parts != nil {
			return text[:i], parts
		}
	}
	return "", nil
}

// decode leaves a text as it is if any % in it starts no escape.
func decode(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

// Encoded is the URL as a strict reader wants it, password and all.
func (u URL) Encoded() string {
	encode := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	text := u.Scheme + "://"
	if u.User != "" || u.Password != "" {
		text += encode(u.User) + ":" + encode(u.Password) + "@"
	}
	text += u.Hosts + "/" + encode(u.Database)

	separator := "?"
	for _, parameter := range u.Parameters {
		text += separator + encode(parameter.Name) + "=" + encode(parameter.Value)
		separator = "&"
	}
	return text
}
