/**
 * Lets Hive 4's client, and so its compiler and HCatalog, use a metastore of Hive 2.3 or 3.
 *
 * <p>Those lack most of its calls, and 2.3 answers some with an empty list. So the client never
 * talks to one itself. It takes {@link io.kylinmr.hive.metastore.MetastoreAdapter} for an embedded
 * metastore, and that sends only calls that are known to mean the same there. Any other fails, by
 * name. A metastore of Hive 4 is used without any of this.
 */
package io.kylinmr.hive.metastore;
