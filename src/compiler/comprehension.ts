// CEL's looping macros, as one loop that charges the budget on each turn.
import type { Comprehension, Expr } from '../cel/ast.js';
import { call, constant } from '../cel/build.js';
import { childrenOf } from '../cel/walk.js';
import { Op, Type } from './binary.js';
import type { Code } from './code.js';
import type { ExpressionWriter } from './expression.js';
import { FALSE, TRUE } from './layout.js';

interface Loop {
  range: number;
  count: number;
  position: number;
  result: number;
  first: number;
  second: number;
}

// The depths of the loop's two labels, from its own level.
const NEXT_TURN = 0;
const LEAVE = 1;

const GATHERERS = { all: 'and', exists: 'or', existsOne: 'append', list: 'append', entries: 'append', map: 'put' };

export function writeComprehension(writer: ExpressionWriter, expr: Comprehension & Expr): Code {
  if (expr.result === 'existsOne') {
    const hits: Expr = { ...expr, result: 'list', filter: expr.body, body: constant(true) };
    return writer.write(call('_==_', call('size', hits), constant(1)));
  }
  const { code } = writer;
  writer.write(expr.range);
  return code.withLocals((take) => {
    const loop = { range: take(), count: take(), position: take(), result: take(), first: take(), second: take() };
    code.tee(loop.range).callRuntime('rangeSize').tee(loop.count).constant(0).emit(Op.i32LtS);
    code.choose(
      () => code.get(loop.range).callRuntime('notIterable'),
      () => writeLoop(writer, expr, loop),
    );
  });
}

function writeLoop(writer: ExpressionWriter, expr: Comprehension, loop: Loop): void {
  const { code } = writer;
  const { result, variable, secondVariable } = expr;
  if (result === 'all' || result === 'exists') code.constant(result === 'all' ? TRUE : FALSE);
  else code.get(loop.count).callRuntime(result === 'map' ? 'newMap' : 'newList');
  code.set(loop.result).constant(0).set(loop.position);

  code.emit(Op.block, Type.none).emit(Op.loop, Type.none);
  code.get(loop.position).get(loop.count).emit(Op.i32GeS).emit(Op.brIf, LEAVE);
  code.constant(1 + weightOf(expr.filter) + weightOf(expr.body)).callRuntime('charge');
  code.emit(Op.if, Type.none).callRuntime('tooCostly').set(loop.result);
  code.emit(Op.br, LEAVE + 1).emit(Op.end);
  const read = (accessor: string): Code => code.get(loop.range).get(loop.position).callRuntime(accessor);
  read(secondVariable === undefined ? 'rangeItem' : 'rangeKey').set(loop.first);
  if (secondVariable !== undefined) read('rangeValue').set(loop.second);
  code.get(loop.position).constant(1).emit(Op.i32Add).set(loop.position);
  writer.withVariable(variable, loop.first, () => {
    if (secondVariable === undefined) writeTurn(writer, expr, loop);
    else writer.withVariable(secondVariable, loop.second, () => writeTurn(writer, expr, loop));
  });
  code.emit(Op.br, NEXT_TURN).emit(Op.end).emit(Op.end);

  code.get(loop.result);
  if (result === 'map') code.callRuntime('finishMap');
  if (result === 'entries') code.callRuntime('joinMaps');
}

function writeTurn(writer: ExpressionWriter, { result, filter, body }: Comprehension, loop: Loop): void {
  const { code } = writer;
  const gather = (writeValue: () => unknown): Code => {
    code.get(loop.result);
    if (result === 'map') code.get(loop.first);
    writeValue();
    return code.callRuntime(GATHERERS[result]).set(loop.result);
  };
  if (!filter) gather(() => writer.write(body));
  else {
    writer.write(filter).withLocals((take) => {
      const wanted = take();
      code.tee(wanted).is(FALSE).emit(Op.brIf, NEXT_TURN);
      // The loop goes on after an error, so that one round asks for the facts of every element.
      const notBool = (): Code => code.get(wanted).callRuntime('notBool');
      gather(() =>
        code
          .get(wanted)
          .is(TRUE)
          .choose(() => writer.write(body), notBool),
      );
    });
  }
  if (result === 'all' || result === 'exists') {
    code
      .get(loop.result)
      .is(result === 'all' ? FALSE : TRUE)
      .emit(Op.brIf, LEAVE);
  }
}

/** The number of operations, apart from those of inner loops, which charge for their own turns. */
function weightOf(expr: Expr | undefined): number {
  if (!expr) return 0;
  if (expr.kind === 'comprehension') return 1 + weightOf(expr.range);
  return childrenOf(expr).reduce((weight, child) => weight + weightOf(child), 1);
}
