// Command dashboards writes the Grafana dashboards into the Helm chart. Run it by `go generate ./deploy/...`.
package main

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
)

//go:generate go run .

const folder = "../helm/analyst/files/dashboards"

func files() (map[string][]byte, error) {
	written := map[string][]byte{}
	for name, b := range map[string]*board{"warehouse": warehouseBoard(), "service": serviceBoard(), "model": modelBoard()} {
		built, err := b.Uid("analyst-" + name).Build()
		if err != nil {
			return nil, err
		}
		text, err := json.MarshalIndent(built, "", "  ")
		if err != nil {
			return nil, err
		}
		written[filepath.Join(folder, name+".json")] = append(text, '\n')
	}
	return written, nil
}

func main() {
	written, err := files()
	if err != nil {
		log.Fatal(err)
	}
	for path, text := range written {
		if err := os.WriteFile(path, text, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
