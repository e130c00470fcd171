// Package xlsx lets package table read Excel workbooks. Import it for that effect:
//
//	import _ "github.com/mixden/mixden/table/xlsx"
//
// Cells are read as they are stored, not as they are shown: 12% is 0.12, and no
// digit is lost to rounding. A number formatted as a date is a time with no zone.
// A formula gives the value that was last saved with it. One that was never
// calculated makes its column faulty.
//
// The package reads the XML itself, in one pass. A spreadsheet library would load
// the whole sheet to tell a cell's type and style, and hides what marks a formula
// as uncalculated or a sheet as cut short.
package xlsx
