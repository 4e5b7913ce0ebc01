description: What must hold for Talos workers to boot, join and stay private
runtime: nodejs
