<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-maquette-project">
    <comment>Maquette project</comment>
    <sub-class-of type="inode/directory"/>
    <icon name="maquette"/>
    <glob pattern="*.maquette"/>
  </mime-type>
</mime-info>
