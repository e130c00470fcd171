// Package xlsx lets package table read Excel workbooks. Import it for that effect:
//
//	import _ "github.com/mixden/mixden/table/xlsx"
//
// Cells are read as they are stored, not as they are shown: 12% is 0.12, and no
// digit is lost to rounding. A number formatted as a date is a time with no zone.
// A formula gives the value that was last saved with it.
package xlsx
