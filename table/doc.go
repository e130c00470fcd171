// Package table holds typed columns, and reads them from files as people really
// save them.
//
// [ReadFile] tells delimited text, JSON Lines and gzip from their content, and
// finds the delimiter, the header and the spelling of numbers and dates. Excel,
// Parquet and Arrow need an import, so that programs without them stay small:
//
//	import (
//		_ "github.com/mixden/mixden/table/arrow"
//		_ "github.com/mixden/mixden/table/parquet"
//		_ "github.com/mixden/mixden/table/xlsx"
//	)
//
// [Options.Chunks] reads a table of any length in flat memory.
//
// # No silent guesses
//
// Each decision is made for a whole column or file, and [Options] overrides any
// of them. Whatever is left out is listed in [Table.Source].
//
// A file whose structure is broken fails to read. A faulty column does not fail
// the file, since it may never be used: one with a stray word among its numbers,
// or with 1,234 or 03/04/2024 throughout, keeps its text, and reports the trouble
// from [Column.Err] and [Column.As]. A model stores the [Spec] of each column that
// it was trained on, and passes it to As for every later file, so that one row
// reads as the training file did.
//
// # Sharing
//
// Tables and columns never change, and are safe for concurrent use. Constructors
// copy their arguments. The slices from [Column.Floats], [Column.Codes] and
// [Column.Levels] are not copies, and must not be modified.
package table
