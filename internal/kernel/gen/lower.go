package main

import (
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"log"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

var shapes = map[precision]map[string]shape{
	single: {"float32": scalar, "[]float32": perFeature, "*Vec": perRow, "*Noise": perRow, "[]Vec": perElement},
	double: {"float64": scalar, "[]float64": perFeature, "*Vec64": perRow, "[]Vec64": perElement},
}

// A lowering turns one kernel's inner loop into values.
type lowering struct {
	precision
	pkg       *packages.Package
	functions map[string]*ast.FuncDecl
	params    map[types.Object]*param
	locals    map[types.Object]*value
	constants map[uint64]*value
	body      []*value
}

// lowerPackage returns the kernels of the package in dir.
func lowerPackage(dir string) []*kernel {
	pkgs, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax, Dir: dir}, ".")
	if err != nil || packages.PrintErrors(pkgs) > 0 {
		log.Fatalf("loading %s: %v", dir, err)
	}
	functions := map[string]*ast.FuncDecl{}
	for _, file := range pkgs[0].Syntax {
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok {
				functions[f.Name.Name] = f
			}
		}
	}
	var kernels []*kernel
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		if token.IsExported(name) {
			l := lowering{
				pkg:       pkgs[0],
				functions: functions,
				params:    map[types.Object]*param{},
				locals:    map[types.Object]*value{},
				constants: map[uint64]*value{},
			}
			kernels = append(kernels, l.kernel(functions[name]))
		}
	}
	return kernels
}

func (l *lowering) refuse(node ast.Node) {
	log.Fatalf("%s: not in the subset of Go that package plain describes", l.pkg.Fset.Position(node.Pos()))
}

func (l *lowering) object(e ast.Expr) types.Object {
	name, _ := e.(*ast.Ident)
	return l.pkg.TypesInfo.ObjectOf(name)
}

func (l *lowering) kernel(f *ast.FuncDecl) *kernel {
	var declaration strings.Builder
	if err := format.Node(&declaration, l.pkg.Fset, f.Type); err != nil {
		log.Fatal(err)
	}
	l.precision = single
	if strings.HasSuffix(types.ExprString(f.Type.Params.List[0].Type), "64") {
		l.precision = double
	}
	k := &kernel{
		precision:   l.precision,
		Name:        f.Name.Name,
		Doc:         strings.TrimSpace(f.Doc.Text()),
		Declaration: strings.TrimPrefix(declaration.String(), "func"),
		signature:   l.object(f.Name).Type().(*types.Signature),
	}
	for _, field := range f.Type.Params.List {
		shape, ok := shapes[l.precision][types.ExprString(field.Type)]
		if !ok {
			l.refuse(field)
		}
		for _, name := range field.Names {
			p := &param{name.Name, shape, types.ExprString(field.Type) == "*Noise"}
			k.Params = append(k.Params, p)
			l.params[l.object(name)] = p
			if shape == scalar {
				l.locals[l.object(name)] = &value{op: opLoad, param: p}
			}
		}
	}
	overFeatures := l.loop(f.Body, "k", k.Params[0].Name)
	l.block(l.loop(overFeatures, "i", choose(l.precision, "Lanes", "Lanes64")))
	k.body = prune(l.body)
	return k
}

// loop returns the body of "for index := range over", which must be all of block.
func (l *lowering) loop(block *ast.BlockStmt, index, over string) *ast.BlockStmt {
	loop, ok := block.List[0].(*ast.RangeStmt)
	if !ok || len(block.List) != 1 || types.ExprString(loop.Key) != index || types.ExprString(loop.X) != over {
		l.refuse(block)
	}
	return loop.Body
}

func (l *lowering) emit(v value) *value {
	l.body = append(l.body, &v)
	return &v
}

// block lowers statements, and returns the results of a final return.
func (l *lowering) block(block *ast.BlockStmt) []*value {
	for _, statement := range block.List {
		switch s := statement.(type) {
		case *ast.AssignStmt:
			l.assign(s)
		case *ast.IfStmt:
			l.branch(s)
		case *ast.ReturnStmt:
			return l.expressions(s.Results)
		case *ast.DeclStmt:
			if s.Decl.(*ast.GenDecl).Tok != token.CONST {
				l.refuse(s)
			}
		default:
			l.refuse(s)
		}
	}
	return nil
}

// branch computes the body of an if for every lane, then selects.
func (l *lowering) branch(s *ast.IfStmt) {
	if init, ok := s.Init.(*ast.AssignStmt); ok {
		l.assign(init)
	}
	holds := l.expression(s.Cond)
	before := maps.Clone(l.locals)
	start := len(l.body)
	returned := l.block(s.Body)
	stored := slices.ContainsFunc(l.body[start:], (*value).stores)
	if s.Else != nil || returned != nil || stored {
		l.refuse(s)
	}
	byPosition := func(a, b types.Object) int { return int(a.Pos() - b.Pos()) }
	for _, name := range slices.SortedFunc(maps.Keys(before), byPosition) {
		if l.locals[name] != before[name] {
			l.locals[name] = l.emit(value{op: opSelect, args: []*value{holds, l.locals[name], before[name]}})
		}
	}
}

func (l *lowering) assign(s *ast.AssignStmt) {
	var values []*value
	switch p := l.indexed(s.Lhs[0]); {
	case p != nil && p.Shape == perFeature:
		if s.Tok != token.ADD_ASSIGN || l.precision == double {
			l.refuse(s)
		}
		l.emit(value{op: opSum, param: p, args: l.expressions(s.Rhs)})
		return
	case s.Tok == token.ASSIGN || s.Tok == token.DEFINE:
		values = l.expressions(s.Rhs)
	default:
		values = []*value{l.binary(s.Lhs[0], s.Tok-token.ADD_ASSIGN+token.ADD, s.Rhs[0])}
	}
	for i, target := range s.Lhs {
		if p := l.indexed(target); p != nil {
			l.emit(value{op: opStore, param: p, args: values[i : i+1]})
		} else {
			l.locals[l.object(target)] = values[i]
		}
	}
}

// indexed returns the parameter of which e is an element, or nil.
func (l *lowering) indexed(e ast.Expr) *param {
	indices := ""
	for index, ok := e.(*ast.IndexExpr); ok; index, ok = e.(*ast.IndexExpr) {
		indices = types.ExprString(index.Index) + indices
		e = index.X
	}
	if indices == "" {
		return nil
	}
	p := l.params[l.object(e)]
	if p == nil || indices != map[shape]string{perFeature: "k", perRow: "i", perElement: "ki"}[p.Shape] {
		l.refuse(e)
	}
	return p
}
