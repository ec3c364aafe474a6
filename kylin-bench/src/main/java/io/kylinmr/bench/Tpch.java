package io.kylinmr.bench;

import com.google.common.collect.ImmutableList;
import io.trino.tpch.Customer;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.Nation;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.Order;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.Part;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.Region;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.Supplier;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;

/** TPC-H's tables at one scale: the small ones in memory, and line items as they are generated. */
final class Tpch {
  /** Takes a line item with its order. */
  interface Items {
    void accept(LineItem item, Order order) throws IOException;
  }

  private final double scale;
  private final Distributions distributions = Distributions.getDefaultDistributions();

  /** Only comments come from the pool, and the default one takes 300 MB. */
  private final TextPool text = new TextPool(1 << 20, distributions);

  private final List<Region> regions =
      ImmutableList.copyOf(new RegionGenerator(distributions, text));
  private final List<Nation> nations =
      ImmutableList.copyOf(new NationGenerator(distributions, text));

  Tpch(double scale) {
    this.scale = scale;
  }

  String nation(long key) {
    return nations.get((int) key).getName();
  }

  String region(long nationKey) {
    return regions.get((int) nations.get((int) nationKey).getRegionKey()).getName();
  }

  /** In order of their keys, which start at 1; likewise suppliers and parts. */
  List<Customer> customers() {
    return ImmutableList.copyOf(new CustomerGenerator(scale, 1, 1, distributions, text));
  }

  List<Supplier> suppliers() {
    return ImmutableList.copyOf(new SupplierGenerator(scale, 1, 1, distributions, text));
  }

  List<Part> parts() {
    return ImmutableList.copyOf(new PartGenerator(scale, 1, 1, distributions, text));
  }

  void forEachItem(Items items) throws IOException {
    Iterator<Order> orders = new OrderGenerator(scale, 1, 1, distributions, text).iterator();
    Order order = orders.next();
    for (LineItem item : new LineItemGenerator(scale, 1, 1, distributions, text)) {
      while (order.getOrderKey() != item.getOrderKey()) {
        order = orders.next();
      }
      items.accept(item, order);
    }
  }
}
