"""The engine's process. Reads its options from standard input, and ends when that closes.

It runs as a script and imports nothing of llmcalc, so that it starts quickly.
"""

import json
import os
import sys


def main() -> None:
    import xllamacpp

    options = json.loads(sys.stdin.readline())
    params = xllamacpp.CommonParams()
    params.model.path = options["model"]
    params.n_ctx = options["context"]
    params.slot_save_path = options["prompt_folder"] + os.sep
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = options["threads"] or -1
    params.n_batch = params.n_ubatch = 32  # a request can be cancelled only between batches
    # Flash attention skips what other slots hold in the shared context.
    params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_ENABLED
    params.n_parallel = options["slots"]
    params.kv_unified = True  # the slots share one context, so more of them take no more memory
    params.cache_ram_mib = 0
    params.fit_params = False
    params.warmup = False
    params.verbosity = 1  # errors only
    # Left alone, the server would answer any program or web page on this machine.
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [options["key"]]
    params.ui = False

    server = xllamacpp.Server(params)
    print(server.listening_address, flush=True)
    sys.stdin.read()
    os._exit(0)  # an orderly shutdown would wait for the request in hand


if __name__ == "__main__":
    main()
