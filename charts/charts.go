// Package charts draws a query's kept rows as PNG or SVG, and refuses to draw what would mislead.
//
// A chart is first laid out as a scene of plain shapes and measured text, which both formats then draw alike.
package charts

import (
	"io"

	"analyst"
)

// Format is an image format, by its file extension.
type Format string

// The formats.
const (
	PNG Format = "png"
	SVG Format = "svg"
)

// ContentType is the format's media type.
func (f Format) ContentType() string {
	if f == SVG {
		return "image/svg+xml"
	}
	return "image/png"
}

// Check returns why a new chart is refused, in words that say how to mend the spec or the query.
func Check(spec analyst.ChartSpec, query analyst.Query) error {
	if spec.Kind == kindHeatmap {
		_, err := readGrid(spec, query)
		return err
	}

	d, err := readData(spec, query)
	if err != nil {
		return err
	}
	return d.checkReadable()
}

// Look is how a chart is set.
type Look struct {
	Theme Theme
	// Narrow is for a phone.
	Narrow bool
}

// Draw writes a chart. It refuses less than Check does, because a stored chart can no longer be mended.
func Draw(to io.Writer, spec analyst.ChartSpec, query analyst.Query, format Format, look Look) error {
	s, err := layOut(spec, query, look)
	if err != nil {
		return err
	}
	if format == SVG {
		return s.writeSVG(to)
	}
	return s.writePNG(to)
}

func layOut(spec analyst.ChartSpec, query analyst.Query, look Look) (*scene, error) {
	s := newScene(look, label(&spec.Title))
	if spec.Kind == kindHeatmap {
		g, err := readGrid(spec, query)
		if err != nil {
			return nil, err
		}
		s.heatmap(g)
		return s, nil
	}

	d, err := readData(spec, query)
	if err != nil {
		return nil, err
	}
	switch {
	case d.kind == kindPie:
		s.pie(d)
	case s.suitsSideways(d):
		s.sideways(d)
	default:
		s.upright(d)
	}
	return s, nil
}
