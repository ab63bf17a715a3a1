package charts

import (
	"bufio"
	"fmt"
	"html"
	"io"
)

const (
	// baseline is how far below the middle of a text its letters stand, as a share of its size.
	baseline = 0.35
	opacity  = 0.7
)

func (s *scene) writeSVG(to io.Writer) error {
	out := bufio.NewWriter(to)
	fmt.Fprintf(out, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" `+
		`viewBox="0 0 %.0[1]f %.0[2]f" role="img" font-family="Helvetica, Arial, 'Noto Sans', sans-serif">`+
		`<title>%[3]s</title><rect width="100%%" height="100%%" fill="%[4]s"/>`+"\n",
		s.width, s.height, html.EscapeString(s.title), s.paper)
	for _, shape := range s.shapes {
		var points []byte
		for _, p := range shape.points {
			points = fmt.Appendf(points, "%.1f,%.1f ", p.x, p.y)
		}
		switch {
		case shape.radius > 0:
			fmt.Fprintf(out, `<circle cx="%.1f" cy="%.1f" r="%.1f" fill="%s" opacity="%g"/>`+"\n",
				shape.points[0].x, shape.points[0].y, shape.radius, shape.colour, shape.opacity())
		case shape.thickness > 0:
			fmt.Fprintf(out, `<polyline points="%s" fill="none" stroke="%s" stroke-width="%g" `+
				`stroke-linejoin="round"/>`+"\n", points, shape.colour, shape.thickness)
		default:
			fmt.Fprintf(out, `<polygon points="%s" fill="%s"/>`+"\n", points, shape.colour)
		}
	}
	anchors := map[float64]string{startsAt: "start", centred: "middle", endsAt: "end"}
	for _, t := range s.texts {
		turn := ""
		if t.turned {
			turn = fmt.Sprintf(` transform="rotate(-90 %.1f %.1f)"`, t.x, t.y)
		}
		fmt.Fprintf(out, `<text x="%.1f" y="%.1f" font-size="%g" text-anchor="%s" fill="%s"%s>%s</text>`+"\n",
			t.x, t.y+baseline*t.size, t.size, anchors[t.anchor], t.colour, turn, html.EscapeString(t.words))
	}
	fmt.Fprintln(out, "</svg>")
	return out.Flush()
}

func (s shape) opacity() float64 {
	if s.translucent {
		return opacity
	}
	return 1
}
