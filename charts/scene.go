package charts

import (
	"math"
	"strings"
)

// Lengths are in CSS pixels.
const (
	usualWidth  = 760
	narrowWidth = 420
	// widestPage is how far a chart widens for flat labels. A wider one shrinks on the page until it cannot be read.
	widestPage = 1100
	margin     = 24
	titleSize  = 20
	textSize   = 14
	valueSize  = 13
	lineHeight = 18
	// turnedBand is the least width in which a turned label stands clear of its neighbours.
	turnedBand = 16
	// labelGap keeps neighbouring labels from reading as one.
	labelGap = 8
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
	// turned text reads upward. Its anchor is on y, and the middle of its height at x.
	turned bool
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

func (s *scene) dot(c colour, radius float64, at point) {
	s.shapes = append(s.shapes, shape{points: []point{at}, colour: c, radius: radius})
}

func (s *scene) write(words string, x, y, size, anchor float64, c colour) {
	s.texts = append(s.texts, text{point: point{x, y}, words: words, size: size, anchor: anchor, colour: c})
}

// writeLines starts with its first line at y.
func (s *scene) writeLines(lines []string, x, y, anchor float64, c colour) {
	for i, line := range lines {
		s.write(line, x, y+float64(i)*lineHeight, textSize, anchor, c)
	}
}

// writeTurned writes lines that read upward, side by side around x.
func (s *scene) writeTurned(lines []string, x, y, anchor float64, c colour) {
	x -= float64(len(lines)-1) * lineHeight / 2
	for i, line := range lines {
		at := point{x + float64(i)*lineHeight, y}
		s.texts = append(s.texts, text{point: at, words: line, size: textSize, anchor: anchor, colour: c, turned: true})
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

// widthLimit is how far the chart may widen for the sake of its labels.
func (s *scene) widthLimit() float64 {
	if s.narrow {
		return narrowWidth
	}
	return widestPage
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
