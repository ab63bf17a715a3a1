package charts

import (
	"image/color"
	"io"

	"github.com/fogleman/gg"
)

// density is the pixels to one of the scene's, which keeps a PNG sharp on a slide. A huge chart goes without.
const density, mostPixels = 2, 16 << 20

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
		if shape.radius > 0 {
			canvas.DrawCircle(k*shape.points[0].x, k*shape.points[0].y, k*shape.radius)
		} else {
			for _, p := range shape.points {
				canvas.LineTo(k*p.x, k*p.y)
			}
		}
		if canvas.SetLineWidth(k * shape.thickness); shape.thickness > 0 {
			canvas.Stroke()
		} else {
			canvas.Fill()
		}
	}
	for _, t := range s.texts {
		canvas.SetFontFace(s.at(k * t.size))
		canvas.SetColor(t.colour)
		canvas.DrawString(t.words, k*t.x-t.anchor*s.measure(t.words, k*t.size), k*(t.y+baseline*t.size))
	}
	return canvas.EncodePNG(to)
}
