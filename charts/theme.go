package charts

import (
	"fmt"
	"image/color"
)

type colour uint32

func (c colour) String() string { return fmt.Sprintf("#%06x", uint32(c)) }

func (c colour) RGBA() (r, g, b, a uint32) {
	return color.RGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: 0xff}.RGBA()
}

// contrast is the colour of text that is written on c.
func (c colour) contrast() colour {
	if gray, _, _, _ := color.GrayModel.Convert(c).RGBA(); gray > 0x7800 {
		return 0x111111
	}
	return 0xffffff
}

const maxSeries = 8

// Theme is a chart's colours. The series take Okabe and Ito's, which colour-blind readers can tell apart.
type Theme struct {
	paper, ink, faint, grid, other colour
	series                         [maxSeries]colour
}

// The themes.
var (
	Light = Theme{0xffffff, 0x1c2128, 0x57606a, 0xe4e7eb, 0xb4bac2, [...]colour{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xd8c81e, 0x333333}}
	Dark  = Theme{0x1b1f26, 0xe8ebef, 0xa3acb8, 0x323944, 0x69727e, [...]colour{0x56b4e9, 0xe69f00, 0x009e73, 0xcc79a7, 0x0072b2, 0xd55e00, 0xf0e442, 0xdddddd}}
)
