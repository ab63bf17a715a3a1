package charts

import (
	"math"
	"strings"
)

// Lengths are in CSS pixels.
const (
	usualWidth  = 760
	narrowWidth = 420
	margin      = 24
	titleSize   = 20
	textSize    = 14
	valueSize   = 13
	lineHeight  = 18
	// spare allows for the wider font that an SVG viewer may use.
	spare = 1.12
)

// How text sits on its x.
const (
	startsAt = 0
	centred  = 0.5
	endsAt   = 1
)

// scene is a chart, laid out. Text is drawn over the shapes.
type scene struct {
	Theme
	faces
	narrow        bool
	title         string
	width, height float64
	shapes        []shape
	texts         []text
}

// shape is a polygon, or a line through its points if it has a thickness, or a dot if it has a radius.
type shape struct {
	points            []point
	colour            colour
	thickness, radius float64
	translucent       bool
}

// text has the middle of its height at y.
type text struct {
	point
	words        string
	size, anchor float64
	colour       colour
}

func newScene(look Look, title string) *scene {
	s := &scene{Theme: look.Theme, faces: faces{}, narrow: look.Narrow, title: title, width: usualWidth}
	if s.narrow {
		s.width = narrowWidth
	}
	return s
}

func (s *scene) rectangle(x0, y0, x1, y1 float64, c colour) {
	s.shapes = append(s.shapes, shape{points: []point{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}}, colour: c})
}

func (s *scene) line(c colour, thickness float64, points ...point) {
	s.shapes = append(s.shapes, shape{points: points, colour: c, thickness: thickness})
}

func (s *scene) write(words string, x, y, size, anchor float64, c colour) {
	s.texts = append(s.texts, text{point{x, y}, words, size, anchor, c})
}

// writeLines starts with its first line at y.
func (s *scene) writeLines(lines []string, x, y, anchor float64, c colour) {
	for i, line := range lines {
		s.write(line, x, y+float64(i)*lineHeight, textSize, anchor, c)
	}
}

func (s *scene) widest(size float64, texts ...string) (width float64) {
	for _, text := range texts {
		width = max(width, math.Ceil(s.measure(text, size)*spare))
	}
	return width
}

// wrap breaks text between words, and within one only if it would not fit a line of its own.
func (s *scene) wrap(words string, size, width float64) (lines []string) {
	line := ""
	for word := range strings.FieldsSeq(words) {
		if line != "" && s.widest(size, line+" "+word) <= width {
			line += " " + word
			continue
		}
		if line != "" {
			lines, line = append(lines, line), ""
		}
		for _, r := range word {
			if line != "" && s.widest(size, line+string(r)) > width {
				lines, line = append(lines, line), ""
			}
			line += string(r)
		}
	}
	return append(lines, line)
}

// header writes the title, the unit and the legend, and returns the y below them. The width must be settled.
func (s *scene) header(d data) (y float64) {
	y, room := margin, s.width-2*margin
	for _, line := range s.wrap(d.title, titleSize, room) {
		s.write(line, margin, y+titleSize/2, titleSize, startsAt, s.ink)
		y += titleSize + 6
	}
	if d.yName != "" && d.kind != "pie" {
		lines := s.wrap(d.yName, textSize, room)
		s.writeLines(lines, margin, y+lineHeight/2, startsAt, s.faint)
		y += float64(len(lines)) * lineHeight
	}
	if len(d.series) == 1 && (d.yName != "" || d.kind == "pie") && d.series[0].name == heading(d.yColumn) {
		return y + 8
	}
	const swatch = 20
	x, rowHeight := float64(margin), 0.0
	y += 8
	for i, series := range d.series {
		lines := s.wrap(series.name, textSize, room-swatch)
		width := swatch + s.widest(textSize, lines...)
		if x+width > s.width-margin {
			x, y, rowHeight = margin, y+rowHeight, 0
		}
		s.rectangle(x, y+3, x+12, y+15, s.series[i])
		s.writeLines(lines, x+swatch-2, y+lineHeight/2, startsAt, s.ink)
		x, rowHeight = x+width+14, max(rowHeight, float64(len(lines))*lineHeight+4)
	}
	return y + rowHeight + 4
}

// scale maps values onto a length.
func scale(low, high, from, to float64) func(float64) float64 {
	return func(value float64) float64 { return from + (value-low)/(high-low)*(to-from) }
}

func (s *scene) widestTick(ticks []tick) (width float64) {
	for _, t := range ticks {
		width = max(width, s.widest(textSize, t.lines...))
	}
	return width
}

func (s *scene) gridColour(t tick) colour {
	if t.at == 0 {
		return s.faint
	}
	return s.grid
}
