package charts

import (
	"image/color"
	"io"
	"math"

	"github.com/fogleman/gg"
)

// density is the pixels to one of the scene's, which keeps a PNG sharp on a slide. A huge chart goes without.
const density, mostPixels = 2, 16 << 20

// strokeSegments is how much of a line is stroked at once. The rasterizer's work grows with the square of a path's
// length: a jagged line of 10,000 points takes over a minute in one piece.
const strokeSegments = 16

func (s *scene) writePNG(to io.Writer) error {
	k := float64(density)
	if k*k*s.width*s.height > mostPixels {
		k = 1
	}
	canvas := gg.NewContext(int(k*s.width), int(k*s.height))
	canvas.SetColor(s.paper)
	canvas.Clear()
	for _, shape := range s.shapes {
		paint, _ := color.NRGBAModel.Convert(shape.colour).(color.NRGBA)
		paint.A = uint8(0xff * shape.opacity())
		canvas.SetColor(paint)
		switch {
		case shape.radius > 0:
			canvas.DrawCircle(k*shape.points[0].x, k*shape.points[0].y, k*shape.radius)
			canvas.Fill()
		case shape.thickness > 0:
			canvas.SetLineWidth(k * shape.thickness)
			for from := 0; from < len(shape.points)-1; from += strokeSegments {
				trace(canvas, k, shape.points[from:min(len(shape.points), from+strokeSegments+1)])
				canvas.Stroke()
			}
		default:
			trace(canvas, k, shape.points)
			canvas.Fill()
		}
	}
	for _, t := range s.texts {
		canvas.SetFontFace(s.at(k * t.size))
		canvas.SetColor(t.colour)
		if t.turned {
			canvas.RotateAbout(-math.Pi/2, k*t.x, k*t.y)
		}
		canvas.DrawString(t.words, k*t.x-t.anchor*s.measure(t.words, k*t.size), k*(t.y+baseline*t.size))
		canvas.Identity()
	}
	return canvas.EncodePNG(to)
}

func trace(canvas *gg.Context, k float64, points []point) {
	for _, p := range points {
		canvas.LineTo(k*p.x, k*p.y)
	}
}
