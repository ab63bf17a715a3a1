package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/joho/godotenv"

	"analyst/internal/userfile"
)

var ourVariable = regexp.MustCompile(`^(ANALYST_|OPENAI_|WAREHOUSE_URL|DATA_AGENT_CONTEXT|DATABASE_URL$|NATS_)`)

// loadDotEnv adds a file's variables to those that the environment lacks. Ours lose the space around them, such as the
// line break of a Secret that was made from a file, and one that is empty counts as unset.
func loadDotEnv(path string) error {
	text, err := userfile.Read(path)
	if info, statErr := os.Stat(path); errors.Is(err, fs.ErrNotExist) || statErr == nil && info.IsDir() {
		err = nil // A folder of this name is a Python environment.
	}
	var variables map[string]string
	if err == nil {
		variables, err = parseDotEnv(text)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for name, value := range variables {
		if strings.TrimSpace(os.Getenv(name)) == "" {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		switch value = strings.TrimSpace(value); {
		case !ourVariable.MatchString(name):
		case value == "":
			err = errors.Join(err, os.Unsetenv(name))
		default:
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	return err
}

// parseDotEnv takes a $ as it stands unless it opens ${NAME}, since in a password it is just a character.
// It never passes on the library's error, which quotes the rest of the file, secrets and all.
func parseDotEnv(text []byte) (map[string]string, error) {
	const dollar = "\uE000" // A private-use character, which the library leaves alone.
	// The library ends a value at a lone CR, but not a comment, which would hide the rest of the file.
	text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	text = []byte(strings.NewReplacer("${", "${", `\$`, dollar, "$", dollar).Replace(string(text)))
	// The line break is added because the library takes a last line without = as a value with no name.
	variables, err := godotenv.UnmarshalBytes(append(text, '\n'))
	if _, nameless := variables[""]; err == nil && !nameless {
		for name, value := range variables {
			variables[name] = strings.ReplaceAll(value, dollar, "$")
		}
		return variables, nil
	}
	good, read := 0, []byte{}
	for i, line := range bytes.Split(text, []byte("\n")) {
		read = append(append(read, line...), '\n')
		if variables, err := godotenv.UnmarshalBytes(read); err == nil && variables[""] == "" {
			good = i + 1
		}
	}
	return nil, fmt.Errorf("line %d is not NAME=value, or has an unclosed quote", good+1)
}

// secretsIn returns the values of the settings that hold a login or a key.
func secretsIn(environment, args []string) (secrets []string) {
	holdsSecret := regexp.MustCompile(`(?i)(_|-)(url(_\w+)?|key|password|secret|token)$`)
	for _, variable := range environment {
		if name, value, _ := strings.Cut(variable, "="); ourVariable.MatchString(name) && holdsSecret.MatchString(name) {
			secrets = append(secrets, value)
		}
	}
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if strings.HasPrefix(name, "--") && holdsSecret.MatchString(name) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}
