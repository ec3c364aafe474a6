package io.kylinmr.query.sql;

import java.sql.JDBCType;
import java.util.HashMap;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;

/** Finds the types that validation gave to the parameters of a query without values. */
public final class ParameterTypes extends RexShuttle {
  private final Map<Integer, JDBCType> types = new HashMap<>();

  private ParameterTypes() {}

  /** By the place of the {@code ?}, from 0. Those of text and of unusual types are left out. */
  public static Map<Integer, JDBCType> in(RelNode query) {
    ParameterTypes found = new ParameterTypes();
    found.search(query);
    return found.types;
  }

  private void search(RelNode node) {
    node.accept(this);
    node.getInputs().forEach(this::search);
  }

  @Override
  public RexNode visitCall(RexCall call) {
    if (call.getOperator() instanceof Subquery subquery) {
      search(subquery.rel());
    }
    return super.visitCall(call);
  }

  @Override
  public RexNode visitDynamicParam(RexDynamicParam parameter) {
    if (parameter instanceof OuterValue) {
      return parameter;
    }
    var name = parameter.getType().getSqlTypeName();
    switch (name) {
      case BOOLEAN,
          TINYINT,
          SMALLINT,
          INTEGER,
          BIGINT,
          DECIMAL,
          REAL,
          DOUBLE,
          DATE,
          TIME,
          TIMESTAMP ->
          types.put(parameter.getIndex(), JDBCType.valueOf(name.getJdbcOrdinal()));
      default -> {}
    }
    return parameter;
  }
}
