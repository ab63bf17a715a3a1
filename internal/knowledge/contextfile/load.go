package contextfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"analyst/internal/semantic/dbt"
	"analyst/internal/userfile"
)

// Load reads context files and folders of them. An error names the file and the place in it.
func Load(paths []string) (Context, error) {
	files, err := contextFiles(paths)
	if err != nil {
		return Context{}, err
	}
	var all Context
	for _, file := range files {
		text, err := userfile.Read(file)
		var one Context
		if err == nil {
			one, err = Parse(text, strings.EqualFold(filepath.Ext(file), ".json"))
		}
		if err != nil {
			return Context{}, fmt.Errorf("%s: %w", file, err)
		}
		one.Semantic.PlaceIn(file)
		all.add(one)
	}
	if err := all.checkPinned(); err != nil {
		return Context{}, fmt.Errorf("%s: %w", strings.Join(paths, ", "), err)
	}
	return all, nil
}

// contextFiles passes over hidden entries, which include the second copy of each file in a mounted ConfigMap.
func contextFiles(paths []string) (files []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
		if !info.IsDir() {
			files = append(files, path)
			continue
		}
		before := len(files)
		err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			hidden := err == nil && name != "." && strings.HasPrefix(entry.Name(), ".")
			switch {
			case hidden && entry.IsDir():
				return fs.SkipDir
			case err == nil && !hidden && slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(name))):
				files = append(files, filepath.Join(path, name))
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s: the folder has no .json, .yaml or .yml file", path)
		}
	}
	return files, nil
}

// Parse reads one context file, in JSON or YAML, or one of dbt's manifests or property files.
func Parse(text []byte, isJSON bool) (Context, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return Context{}, errors.New("the file is empty")
	}
	if isJSON {
		return parseJSON(text)
	}
	var all Context
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var node yaml.Node
		var document any
		err := decoder.Decode(&node)
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err == nil {
			keepAsTyped(&node)
			err = node.Decode(&document)
		}
		if err != nil {
			return Context{}, userfile.YAMLError(text, err)
		}
		if document == nil {
			continue
		}
		one, err := fromDocument(document)
		if err != nil {
			return Context{}, err
		}
		all.add(one)
	}
}

// keepAsTyped stops YAML from reading 1.10 as 1.1, or a date as a moment in time.
func keepAsTyped(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" && node.Tag != "!!merge" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		keepAsTyped(child)
	}
}

func parseJSON(text []byte) (Context, error) {
	if !gjson.ValidBytes(text) {
		return Context{}, userfile.DecodeJSON(text, new(any))
	}
	root := gjson.ParseBytes(text)
	if root.Get("metadata.dbt_schema_version").Exists() {
		return parseManifest(root)
	}
	if dbt.IsSemanticManifest(root) {
		return parseSemanticManifest(root), nil
	}
	document, err := asTyped(root, 0)
	if err != nil {
		return Context{}, err
	}
	return fromDocument(document)
}

// asTyped gives JSON the shape that YAML gets, and like YAML refuses a repeated key, which would hide its first value.
func asTyped(value gjson.Result, depth int) (_ any, err error) {
	const maxDepth = 50
	switch {
	case depth > maxDepth:
		return nil, fmt.Errorf("values are nested deeper than the limit of %d", maxDepth)
	case value.Type == gjson.Null:
		return nil, nil
	case value.Type == gjson.String:
		return value.Str, nil
	case value.Type != gjson.JSON:
		return value.Raw, nil
	}
	object, list := map[string]any{}, []any{}
	value.ForEach(func(key, item gjson.Result) bool {
		var converted any
		converted, err = asTyped(item, depth+1)
		if _, repeated := object[key.Str]; repeated && value.IsObject() {
			err = fmt.Errorf("the key %q appears twice in one object", key.Str)
		}
		object[key.Str], list = converted, append(list, converted)
		return err == nil
	})
	if value.IsArray() {
		return list, err
	}
	return object, err
}

// Version changes when one of the files does.
func Version(paths []string) string {
	files, _ := contextFiles(paths) // Load reports the error.
	var version strings.Builder
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintln(&version, file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return version.String()
}
