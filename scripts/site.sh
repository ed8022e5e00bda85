# Builds the static site. Sourced after tools.sh, from the checkout's root.
# shellcheck shell=bash

# build_chunked NAME OUT_DIR: the program is cut at each `lazy!` into chunks, which needs the linker's relocations.
build_chunked() {
  need_wasm_rust
  need_cargo_tool wasm-split-cli wasm_split_cli_support 0.2.4 --features build-binary
  wasm_cargo rustc --locked -p "loopmeter-$1" --profile page --target $WASM_TARGET -- -C link-arg=--emit-relocs
  wasm-split-cli "target/wasm/$WASM_TARGET/page/loopmeter-$1.wasm" "$2" --out-name "$1" >/dev/null
  bind_wasm "$2/$1.wasm" web "$2" "$1" --keep-lld-exports --no-demangle
  rm "$2/$1.wasm"
  shrink_wasm -Oz "$2"/*.wasm
}

build_site() {
  local stage=target/site app
  rm -rf $stage
  mkdir -p $stage/app/widget
  build_chunked page $stage/app
  build_chunked widget $stage/app/widget
  build_wasm loopmeter-worker worker no-modules $stage/app worker -O3
  cargo run -q --locked -p loopmeter-worker --example record_answers $stage/app >$stage.html
  cat assets/styles/*.css >$stage/app/style.css
  cat assets/styles/{01-theme,03-controls}.css assets/widget.css >$stage/app/widget.css
  cp assets/scripts/*.js $stage/app/
  cp -R assets/examples assets/icon.svg assets/embed.js assets/article.html model-catalog.json $stage/
  app=app-$(cat $stage/app/*.* $stage/app/widget/* | cksum | cut -d' ' -f1)
  mv $stage/app "$stage/$app"
  sed -e "s|\"app/|\"$app/|g" -e '/<!--/d' $stage.html >$stage/index.html
  sed -e "s|\"app/|\"$app/|g" assets/widget.html >$stage/widget.html
  rm -rf dist
  mv $stage dist
}
