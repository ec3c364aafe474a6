package io.kylinmr.hadoop;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Credentials;

/** An input that a kerberized service holds. Tasks have no keytab, so their job carries tokens. */
public interface NeedsTokens {
  void addTokens(Credentials credentials, Configuration job) throws IOException;
}
