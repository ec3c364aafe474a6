package io.kylinmr.postgres.catalog;

import static io.kylinmr.postgres.type.PgType.BPCHAR;
import static io.kylinmr.postgres.type.PgType.CHAR;
import static io.kylinmr.postgres.type.PgType.FLOAT4;
import static io.kylinmr.postgres.type.PgType.FLOAT8;
import static io.kylinmr.postgres.type.PgType.INT2;
import static io.kylinmr.postgres.type.PgType.INT2VECTOR;
import static io.kylinmr.postgres.type.PgType.INT4;
import static io.kylinmr.postgres.type.PgType.INT8;
import static io.kylinmr.postgres.type.PgType.NAME;
import static io.kylinmr.postgres.type.PgType.NUMERIC;
import static io.kylinmr.postgres.type.PgType.OID;
import static io.kylinmr.postgres.type.PgType.OIDVECTOR;
import static io.kylinmr.postgres.type.PgType.REGCLASS;
import static io.kylinmr.postgres.type.PgType.REGNAMESPACE;
import static io.kylinmr.postgres.type.PgType.REGPROC;
import static io.kylinmr.postgres.type.PgType.REGROLE;
import static io.kylinmr.postgres.type.PgType.REGTYPE;
import static io.kylinmr.postgres.type.PgType.TEXT;
import static io.kylinmr.postgres.type.PgType.UNKNOWN;
import static io.kylinmr.postgres.type.PgType.VARCHAR;

import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names of types, and which of them become which without a cast. */
final class Types {
  /** In the order in which they widen. */
  private static final List<PgType> NUMBERS = List.of(INT2, INT4, INT8, NUMERIC, FLOAT4, FLOAT8);

  private static final Set<PgType> OIDS =
      Set.of(OID, REGCLASS, REGNAMESPACE, REGPROC, REGROLE, REGTYPE);
  private static final Set<PgType> TEXTS = Set.of(TEXT, VARCHAR, BPCHAR, NAME, CHAR);

  private Types() {}

  static Optional<PgType> find(String name) {
    return Optional.ofNullable(
        switch (name) {
          case "int", "cardinal_number" -> INT4;
          case "decimal" -> NUMERIC;
          case "float" -> FLOAT8;
          case "sql_identifier" -> NAME;
          case "character_data", "yes_or_no" -> VARCHAR;
          case "aclitem", "pg_node_tree" -> TEXT;
          case "regprocedure" -> REGPROC;
          case "xid" -> OID;
          default ->
              Stream.of(PgType.values())
                  .filter(type -> type.sqlName().equals(name) || type.typeName().equals(name))
                  .findFirst()
                  .orElse(null);
        });
  }

  static PgType named(String name) {
    return find(name)
        .orElseThrow(
            () ->
                SqlState.UNDEFINED_OBJECT.error(
                    "Catalog queries have no type %s. pg_type lists those that there are.", name));
  }

  static Optional<PgType> findArrayOf(PgType element) {
    return Stream.of(PgType.values()).filter(type -> type.element() == element).findFirst();
  }

  static PgType arrayOf(PgType element) {
    return findArrayOf(known(element))
        .orElseThrow(
            () ->
                SqlState.FEATURE_NOT_SUPPORTED.error(
                    "Catalog queries have no arrays of %s. Cast it to text.", element.sqlName()));
  }

  /** Null unless it is an array or a vector. */
  static @Nullable PgType elementOf(PgType type) {
    return type == INT2VECTOR ? INT2 : type == OIDVECTOR ? OID : type.element();
  }

  /** A literal that nothing has given a type is text. */
  static PgType known(PgType type) {
    return type == UNKNOWN ? TEXT : type;
  }

  /** Whether its values are Longs. */
  static boolean isInteger(PgType type) {
    return type == INT2 || type == INT4 || type == INT8 || isOid(type);
  }

  /** Whether its values are BigDecimals. */
  static boolean isFractional(PgType type) {
    return type == NUMERIC || type == FLOAT4 || type == FLOAT8;
  }

  static boolean isOid(PgType type) {
    return OIDS.contains(type);
  }

  static boolean isText(PgType type) {
    return TEXTS.contains(type);
  }

  static boolean isImplicit(PgType from, PgType to) {
    PgType element = elementOf(from);
    if (from == to || from == UNKNOWN) {
      return true;
    } else if (element != null) {
      return to.element() != null && isImplicit(element, to.element());
    } else if (isText(from)) {
      return isText(to) && to != CHAR;
    }
    return isOid(to)
        ? isInteger(from)
        : NUMBERS.contains(from) && NUMBERS.indexOf(from) < NUMBERS.indexOf(to);
  }

  /** The first of these that all can become. It is UNKNOWN if they all are. */
  static Optional<PgType> common(List<PgType> types) {
    return types.stream()
        .distinct()
        .filter(wanted -> types.stream().allMatch(type -> isImplicit(type, wanted)))
        .findFirst();
  }

  /** As format_type gives it. */
  static String format(long oid, long modifier) {
    PgType type = PgType.withOid((int) oid).orElse(null);
    long size = modifier - Integer.BYTES;
    if (type == null) {
      return oid == 0 ? "-" : "???";
    } else if (type == NUMERIC && size >= 0) {
      return "numeric(%d,%d)".formatted(size >> Short.SIZE, size & 0xFFFF);
    }
    return type.sqlName()
        + (size >= 0 && (type == VARCHAR || type == BPCHAR) ? "(" + size + ")" : "");
  }
}
