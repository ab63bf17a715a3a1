package charts

import (
	"fmt"
	"image/color"
	"math"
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

// ramp is a scale of colours, evenly spaced from its low end to its high end.
type ramp []colour

// at blends the colour that lies a share of the way along.
func (r ramp) at(share float64) (blend colour) {
	place := min(1, max(0, share)) * float64(len(r)-1)
	below := min(int(place), len(r)-2)
	mix := place - float64(below)
	for _, shift := range []int{0, 8, 16} {
		from, to := float64(uint8(r[below]>>shift)), float64(uint8(r[below+1]>>shift))
		blend |= colour(math.Round(from+mix*(to-from))) << shift
	}
	return blend
}

// Theme is a chart's colours. The series take Okabe and Ito's, which colour-blind readers can tell apart.
type Theme struct {
	paper, ink, faint, grid, other colour
	series                         [maxSeries]colour
	// sequential moves steadily away from the paper's lightness, so that it reads without hue.
	sequential ramp
	// diverging sets orange against blue, around grey at zero.
	diverging ramp
}

// The themes.
var (
	Light = Theme{
		paper: 0xffffff, ink: 0x1c2128, faint: 0x57606a, grid: 0xe4e7eb, other: 0xb4bac2,
		series:     [...]colour{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xd8c81e, 0x333333},
		sequential: ramp{0xe0eef8, 0x93c6e6, 0x3f97cc, 0x0b64a3, 0x0a3563},
		diverging:  ramp{0x8f3c00, 0xeb9f4d, 0xebebeb, 0x62abd8, 0x0a4a85},
	}
	Dark = Theme{
		paper: 0x1b1f26, ink: 0xe8ebef, faint: 0xa3acb8, grid: 0x323944, other: 0x69727e,
		series:     [...]colour{0x56b4e9, 0xe69f00, 0x009e73, 0xcc79a7, 0x0072b2, 0xd55e00, 0xf0e442, 0xdddddd},
		sequential: ramp{0x22384f, 0x1b5c8f, 0x348bc4, 0x79bde6, 0xcfe9fa},
		diverging:  ramp{0xffbe6b, 0xa8621a, 0x383d45, 0x2477b0, 0x9fd4f5},
	}
)
