package charts

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"io"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
)

//go:embed font/wqy-microhei.ttf.gz
var packedFont []byte

var typeface = sync.OnceValue(func() *opentype.Font {
	return must(opentype.Parse(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packedFont)))))))
})

// must is for the embedded font, which the tests have read.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// faces holds one drawing's fonts by size, since a face is not safe to share.
type faces map[float64]font.Face

func (f faces) at(size float64) font.Face {
	if f[size] == nil {
		f[size] = must(opentype.NewFace(typeface(), &opentype.FaceOptions{Size: size, DPI: 72}))
	}
	return f[size]
}

func (f faces) measure(text string, size float64) float64 {
	return float64(font.MeasureString(f.at(size), text)) / 64
}
