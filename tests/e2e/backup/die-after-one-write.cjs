/** Preloaded into a command, which then gets SIGKILL as soon as etcd has taken its first transaction. */
const { KVClient } = require("etcd3");

const { txn } = KVClient.prototype;
KVClient.prototype.txn = async function (...args) {
  await txn.apply(this, args);
  process.kill(process.pid, "SIGKILL");
};
