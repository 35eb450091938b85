// Few runs read a shell script. The bundler puts the parser in a file of its own, and replaces this module with one that
// loads that file on first use.
import * as unbash from "unbash";

export function loadUnbash(): typeof unbash {
  return unbash;
}
