import { type AddressInfo, Server } from 'node:net';

// Loaded before every program that listens. Two of the peers would take every interface, and one cannot be told not to.
const listen: (this: Server, port: number, host: string, callback?: () => void) => Server = Server.prototype.listen;

Server.prototype.listen = function listenOnLoopback(this: Server, ...args: unknown[]): Server {
  const callback = args.find((arg): arg is () => void => typeof arg === 'function');

  this.once('listening', () => process.send?.((this.address() as AddressInfo).port));

  return listen.call(this, 0, '127.0.0.1', callback);
};
