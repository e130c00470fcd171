package table

// Limits on input. Each is far above real use, and turns a damaged or hostile
// file into an error before it exhausts memory.
const (
	// MaxCellBytes is the size of the longest cell of a column that is used.
	MaxCellBytes = 1 << 20
	// MaxLineBytes is the size of the longest row of a text file.
	MaxLineBytes = 16 << 20
	// MaxColumns is the width of the widest table.
	MaxColumns = 100_000
	// MaxCategories is the most categories that [Column.As] lets through.
	MaxCategories = 1_000_000
)

// maxCellsPerByte bounds the blank cells that a format of rows can imply without
// spelling them, once a table has MaxUnpacked(0) cells.
const maxCellsPerByte = 4

// MaxUnpacked returns the most that a file of the given size may expand to,
// counted in bytes, and for a format of compressed columns also in cells.
// Limiting the ratio stops a decompression bomb early, and lets honest data be
// as large as memory allows.
func MaxUnpacked(size int64) int64 {
	return max(32<<20, 200*size)
}
