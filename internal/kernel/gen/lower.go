package main

import (
	"go/ast"
	"go/constant"
	"go/format"
	"go/token"
	"go/types"
	"log"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

var (
	floatOps = map[token.Token]op{token.ADD: opAdd, token.SUB: opSub, token.MUL: opMul, token.QUO: opDiv,
		token.LSS: opLess, token.EQL: opEqual}
	intOps = map[token.Token]op{token.ADD: opIntAdd, token.SUB: opIntSub, token.MUL: opIntMul, token.AND: opAnd,
		token.OR: opOr, token.XOR: opXor, token.AND_NOT: opAndNot, token.SHL: opShiftLeft, token.SHR: opShiftRight}
	fusedOps   = map[op]op{opAdd: opAddMul, opSub: opSubMul}
	intrinsics = map[string]op{"min": opMin, "max": opMax, "sqrt": opSqrt, "math.Sqrt": opSqrt}

	// These change a value's type and leave its bits alone.
	casts = []string{"math.Float32bits", "math.Float32frombits", "int32", "math.Float64bits", "math.Float64frombits"}

	shapes = map[precision]map[string]shape{
		single: {"float32": scalar, "[]float32": perFeature, "*Vec": perRow, "*Noise": perRow, "[]Vec": perElement},
		double: {"float64": scalar, "[]float64": perFeature, "*Vec64": perRow, "[]Vec64": perElement},
	}
)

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
			l := lowering{pkg: pkgs[0], functions: functions, params: map[types.Object]*param{},
				locals: map[types.Object]*value{}, constants: map[uint64]*value{}}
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
	k := &kernel{precision: l.precision, Name: f.Name.Name, Doc: strings.TrimSpace(f.Doc.Text()),
		Declaration: strings.TrimPrefix(declaration.String(), "func"), signature: l.object(f.Name).Type().(*types.Signature)}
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
	l.block(l.loop(l.loop(f.Body, "k", k.Params[0].Name), "i", choose(l.precision, "Lanes", "Lanes64")))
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
	before, start := maps.Clone(l.locals), len(l.body)
	returned := l.block(s.Body)
	stored := slices.ContainsFunc(l.body[start:], func(v *value) bool { return v.op == opStore || v.op == opSum })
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
		e, indices = index.X, types.ExprString(index.Index)+indices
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

func (l *lowering) expressions(list []ast.Expr) []*value {
	var values []*value
	for _, e := range list {
		if call, ok := e.(*ast.CallExpr); ok && l.pkg.TypesInfo.Types[e].Value == nil {
			values = append(values, l.call(call)...)
		} else {
			values = append(values, l.expression(e))
		}
	}
	return values
}

func (l *lowering) isFloat(e ast.Expr) bool {
	return l.pkg.TypesInfo.TypeOf(e).Underlying().(*types.Basic).Info()&types.IsFloat != 0
}

func (l *lowering) expression(e ast.Expr) *value {
	if c := l.pkg.TypesInfo.Types[e].Value; c != nil {
		return l.constant(c, l.isFloat(e))
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.expression(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.SUB && l.isFloat(e) {
			signBit := l.constant(constant.MakeUint64(1<<(l.Bits-1)), false)
			return l.emit(value{op: opXor, args: []*value{l.expression(e.X), signBit}})
		}
	case *ast.BinaryExpr:
		return l.binary(e.X, e.Op, e.Y)
	case *ast.CallExpr:
		return l.call(e)[0]
	case *ast.IndexExpr:
		return l.emit(value{op: opLoad, param: l.indexed(e)})
	case *ast.Ident:
		if v := l.locals[l.object(e)]; v != nil {
			return v
		}
	}
	l.refuse(e)
	return nil
}

func (l *lowering) constant(c constant.Value, float bool) *value {
	var bits uint64
	if float {
		f, _ := constant.Float64Val(c)
		bits = choose(l.precision, uint64(math.Float32bits(float32(f))), math.Float64bits(f))
	} else {
		bits, _ = constant.Uint64Val(c)
		bits &= 1<<l.Bits - 1
	}
	if l.constants[bits] == nil {
		l.constants[bits] = &value{op: opConst, bits: bits}
	}
	return l.constants[bits]
}

// product returns the factors of e, if e multiplies floats at run time.
func (l *lowering) product(e ast.Expr) []ast.Expr {
	if b, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && b.Op == token.MUL && l.pkg.TypesInfo.Types[e].Value == nil {
		return []ast.Expr{b.X, b.Y}
	}
	return nil
}

func (l *lowering) binary(x ast.Expr, operator token.Token, y ast.Expr) *value {
	if operator == token.GTR {
		return l.binary(y, token.LSS, x)
	}
	ops := intOps
	if l.isFloat(x) {
		ops = floatOps
	}
	op, ok := ops[operator]
	if !ok || op == opIntMul && l.precision == double {
		l.refuse(x)
	}
	if op == opAdd && l.product(y) == nil {
		x, y = y, x
	}
	if fused, ok := fusedOps[op]; ok && l.product(y) != nil {
		return l.emit(value{op: fused, args: l.expressions(append([]ast.Expr{x}, l.product(y)...))})
	}
	args := l.expressions([]ast.Expr{x, y})
	if op == opShiftLeft || op == opShiftRight {
		if args[1].op != opConst {
			l.refuse(y)
		}
		return l.emit(value{op: op, args: args[:1], bits: args[1].bits})
	}
	return l.emit(value{op: op, args: args})
}

func (l *lowering) call(e *ast.CallExpr) []*value {
	name, args := types.ExprString(e.Fun), l.expressions(e.Args)
	if op, ok := intrinsics[name]; ok && len(args) <= 2 {
		return []*value{l.emit(value{op: op, args: args})}
	}
	if name == "float32" && l.precision == single && !l.isFloat(e.Args[0]) {
		return []*value{l.emit(value{op: opIntToFloat, args: args})}
	}
	if slices.Contains(casts, name) && l.isFloat(e.Args[0]) == (name == "math.Float32bits" || name == "math.Float64bits") {
		return args
	}
	f := l.functions[name]
	if f == nil {
		l.refuse(e)
	}
	caller := l.locals
	defer func() { l.locals = caller }()
	l.locals = map[types.Object]*value{}
	parameters := l.object(f.Name).Type().(*types.Signature).Params()
	for i, arg := range args {
		l.locals[parameters.At(i)] = arg
	}
	return l.block(f.Body)
}
