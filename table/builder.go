package table

// A Builder collects rows.
type Builder struct{}
