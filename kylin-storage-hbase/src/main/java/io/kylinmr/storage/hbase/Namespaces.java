package io.kylinmr.storage.hbase;

import java.io.IOException;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.NamespaceExistException;
import org.apache.hadoop.hbase.client.Admin;
import org.slf4j.LoggerFactory;

/** HBase's namespaces, which several servers may want to create at once. */
final class Namespaces {
  private Namespaces() {}

  /** HBase before 2.3 has no {@code listNamespaces}. */
  static boolean exists(Admin admin, String namespace) throws IOException {
    return Stream.of(admin.listNamespaceDescriptors())
        .anyMatch(found -> found.getName().equals(namespace));
  }

  /** Looks first, since few users have the right to create one. */
  static void create(Admin admin, String namespace) throws IOException {
    try {
      if (!exists(admin, namespace)) {
        admin.createNamespace(NamespaceDescriptor.create(namespace).build());
      }
    } catch (NamespaceExistException e) {
      LoggerFactory.getLogger(Namespaces.class).info("{} was created meanwhile", namespace);
    }
  }
}
